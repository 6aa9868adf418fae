description: Predicts from the opponent's last 7 moves
strategy: markov
params: {orders: [7]}
