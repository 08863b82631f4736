from playground.document.edits import with_settings
from playground.ui.panels import notice
from tests.ui.driving import settle


def test_a_notice_covers_no_view_and_lies_inside_the_window(open_window):
    desk = (window := open_window("xor")).desk
    desk.notice.say("A long message. " * 20)
    settle(window)
    assert not desk.whole.geometry().intersects(desk.notice.geometry())
    assert desk.rect().contains(desk.notice.geometry())
    message = desk.notice.message
    assert message.height() >= message.heightForWidth(message.width())


def test_a_notice_goes_with_a_later_edit_unless_it_offers_something(
    qtbot, open_window, monkeypatch
):
    monkeypatch.setattr(notice, "READING_MILLISECONDS", 0)
    window = open_window("xor")
    for rate, offer in ((0.5, ("Fix", print)), (0.6, ())):
        window.desk.notice.say("Something is wrong.", *offer)
        window.bench.apply("Rate", lambda d, rate=rate: with_settings(d, learning_rate=rate))
        assert window.desk.notice.isVisible()  # there has been no time to read it
        qtbot.wait(20)
        assert window.desk.notice.isVisible() == bool(offer)
    window.desk.notice.say("Something is still wrong.")
    qtbot.wait(20)
    window.bench.pause()
    assert window.desk.notice.isVisible()
