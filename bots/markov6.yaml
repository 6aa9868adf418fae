description: Predicts from the opponent's last 6 moves
strategy: markov
params: {orders: [6]}
