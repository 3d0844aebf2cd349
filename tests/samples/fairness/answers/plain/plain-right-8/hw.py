import importlib
plain = importlib.import_module('utils').twice
