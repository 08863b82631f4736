from tests.ui.driving import settle


def left_width(window):
    settle(window)
    return window.desk.whole.sizes()[0]


def test_a_lesson_takes_its_share_of_a_large_window(open_window):
    window = open_window("lesson-one-unit")
    usual, size = left_width(window), window.size()
    window.resize(1920, 1080)
    assert left_width(window) > 400
    window.resize(size)
    assert left_width(window) == usual
