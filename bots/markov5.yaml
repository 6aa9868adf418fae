description: Predicts from the opponent's last 5 moves
strategy: markov
params: {orders: [5]}
