from lib import twice
plain = twice
