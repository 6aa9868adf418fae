output = "S"
