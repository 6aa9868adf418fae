description: Multi-AI (2020), following the best of Markov orders 1 to 5
strategy: markov
params: {orders: [1, 2, 3, 4, 5], focus: 5}
