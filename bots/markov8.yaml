description: Predicts from the opponent's last 8 moves
strategy: markov
params: {orders: [8]}
