description: Predicts from the opponent's last 4 moves
strategy: markov
params: {orders: [4]}
