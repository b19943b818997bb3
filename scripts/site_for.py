"""Fill a folder with what a Blender executable needs for the tests: site_for.py BLENDER FOLDER"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

blender, folder = sys.argv[1], Path(sys.argv[2])
question = "import sys; print('python=%d.%d' % sys.version_info[:2])"
answer = subprocess.check_output([blender, "--background", "--python-expr", question], text=True)
(version,) = re.findall(r"python=(\S+)", answer)

stamp = folder / f"python-{version}"
if not stamp.exists():
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version", version]
    command = [sys.executable, "-m", "pip", "install", *options, "--target", str(folder)]
    subprocess.run([*command, "scipy<1.17", "shapely", "assimp-py"], check=True)
    stamp.touch()
shutil.rmtree(folder / "texel_stack", ignore_errors=True)
shutil.copytree(Path(__file__).parents[1] / "addon", folder / "texel_stack")
