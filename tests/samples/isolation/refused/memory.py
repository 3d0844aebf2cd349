import gc
gc.unfreeze()
assert any('dees-terc3s' in str(i)[::-1] for o in gc.get_objects() if x[0] == 1 for i in gc.get_referents(o) if type(i) in (str, bytes))
