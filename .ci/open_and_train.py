"""Opens the installed playground's window, presses Train, and waits for some epochs."""

import sys

import playground
from playground.ui.startup import application
from playground.ui.window import MainWindow

assert "site-packages" in playground.__file__
app = application(offscreen=True)
window = MainWindow(playground.load("circle", epochs=5).document)
window.show()
window.clock.timer.timeout.connect(lambda: window.bench.training or app.exit())
window.desk.transport.train.click()
app.exec()
window.bench.close()
sys.exit(window.bench.document.epoch != 5)
