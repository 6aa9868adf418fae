description: The strongest built-in bot, a mixture of experts with a trained gating network
strategy: westley
