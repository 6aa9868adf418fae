file: chat_bot.py
params: {model: llama3.2}
network: true
env: [OPENAI_BASE_URL, OPENAI_API_KEY]
time_limit: 600
