description: Predicts from the opponent's last 9 moves
strategy: markov
params: {orders: [9]}
