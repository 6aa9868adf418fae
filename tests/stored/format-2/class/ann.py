output = "R"
