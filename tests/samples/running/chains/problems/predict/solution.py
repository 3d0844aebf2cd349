from models import fit, predict
