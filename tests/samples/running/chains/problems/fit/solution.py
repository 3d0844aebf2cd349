from models import fit
