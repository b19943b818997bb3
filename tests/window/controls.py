"""Keys, clicks and screenshots in a real Blender window. Each `yield` lets Blender redraw."""

import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy

KEYS = {" ": "SPACE", ".": "PERIOD", "2": "TWO", "4": "FOUR", "\n": "RET"}
SCENARIO, FOLDER = sys.argv[sys.argv.index("--") + 1 :]


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(each for each in viewport().regions if each.type == kind)


def press(key, x, y, **modifiers):
    window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=x, y=y, **modifiers)
        yield


def click(left, down):
    """A point of the sidebar, from its top left corner."""
    sidebar = region("UI")
    yield from press("LEFTMOUSE", sidebar.x + left, sidebar.y + sidebar.height - down)


def key(name, **modifiers):
    yield from press(name, region("WINDOW").x + 400, region("WINDOW").y + 400, **modifiers)


def type_text(text, x=400, y=400):
    for letter in text:
        name = KEYS.get(letter, letter.upper())
        typed = {} if letter == "\n" else {"unicode": letter}
        window().event_simulate(name, "PRESS", x=x, y=y, **typed)
        window().event_simulate(name, "RELEASE", x=x, y=y)
        yield
    yield


def screenshot(name):
    yield
    yield
    subprocess.run(["import", "-window", "root", str(Path(FOLDER, name + ".png"))], check=True)


def open_tab():
    viewport().spaces.active.show_region_ui = True
    yield
    yield
    region("UI").active_panel_category = "Texel Stack"
    yield


def only_open(*labels):
    """Python cannot open panels, so the others are taken away and these registered anew."""
    from texel_stack.blender.ui import export, panel, tools

    for each in (panel.StackPanel, *tools.CLASSES, export.ExportPanel):
        if each.is_registered:
            bpy.utils.unregister_class(each)
        if each.bl_label in labels:
            each.bl_options = set()
            bpy.utils.register_class(each)


def run(script, pause=0.12):
    started = time.monotonic()
    try:
        next(script)
    except StopIteration:
        Path(FOLDER, "passed").touch()
        os._exit(0)
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)
    return max(pause - (time.monotonic() - started), 0.05)
