def agent(observation, configuration):
    return None if observation.step == 0 else 3 if observation.reward < -2 else observation.step % 3
