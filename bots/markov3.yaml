description: Predicts from the opponent's last 3 moves
strategy: markov
params: {orders: [3]}
