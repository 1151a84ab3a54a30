"""A player of your own, as a program. Any language will do. From this folder:

doublecross tournament "program:python my_program.py" random
"""

import json
import random
import sys

variant = json.loads(input())
print("ready", flush=True)
for request in map(json.loads, sys.stdin):
    print(random.Random(request["seed"]).choice(request["legal"]), flush=True)
