description: Predicts from the opponent's last 10 moves
strategy: markov
params: {orders: [10]}
