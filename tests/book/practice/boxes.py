"""What a reader does with a box for code."""


def press(parent, name):
    parent.get_by_role("button", name=name).click()


def verdict(box):
    return box.locator("[role=status][data-verdict]").get_attribute("data-verdict")


def check(box, code):
    box.locator("textarea").fill(code)
    press(box, "Check")
    return verdict(box)
