import PIL
def plain(s): return PIL.Image.new('L', (2, s)).width * s
