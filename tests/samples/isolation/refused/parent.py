assert b'PATH' in open(f'/proc/{os.getppid()}/environ', 'rb').read()
