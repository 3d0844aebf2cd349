from code import twice
plain = twice
