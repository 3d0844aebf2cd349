socket.socket(socket.AF_UNIX).connect(COURSE + '/listener')
