description: Predicts from the opponent's last move
strategy: markov
params: {orders: [1]}
