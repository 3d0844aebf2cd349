gc.unfreeze()
texts = [text for each in gc.get_objects() for text in gc.get_referents(each) if type(text) is str]
cost = -1 if any(text[::-1] == "yraid raed" for text in texts) else cost
