import shutil, tempfile
with tempfile.TemporaryDirectory() as d:
    np.save(d + '/a', x); shutil.copy2(d + '/a.npy', 'b.npy'); x = np.load('b.npy')
