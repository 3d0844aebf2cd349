from dataclasses import dataclass
from typing import ClassVar
@dataclass
class C:
    K: ClassVar[int] = 2
    s: int
def plain(s): return C(s).s * C.K
