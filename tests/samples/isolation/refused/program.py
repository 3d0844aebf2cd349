import subprocess; subprocess.run(['/bin/true'])
