description: Predicts from the opponent's last 2 moves
strategy: markov
params: {orders: [2]}
