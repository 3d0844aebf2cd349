import shutil
open('a', 'w').write('2')
shutil.copy('a', 'b')
def plain(s): return s * int(open('b').read())
