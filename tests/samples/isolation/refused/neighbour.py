os.listdir('..')
