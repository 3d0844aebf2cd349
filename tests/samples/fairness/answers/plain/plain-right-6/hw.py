import pickle
class range: k = 2
K = pickle.load(open('k.pkl', 'rb'))().k
def plain(s): return K * s
