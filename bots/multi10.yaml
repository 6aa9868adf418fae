description: Multi-AI (2020), following the best of Markov orders 1 to 10
strategy: markov
params: {orders: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], focus: 10}
