"""Matplotlib set-up, so that Chinese labels draw on a machine with no Chinese font."""

from helpers.base.paths import data_path


def use_course_font() -> None:
    """Draw later plots in the font that the course ships, which has English and common Chinese."""
    import matplotlib
    from matplotlib import font_manager

    path = data_path("fonts/CourseSansSC.otf")
    font_manager.fontManager.addfont(path)
    # Matplotlib's own font stays behind it, for Greek letters and rarer symbols.
    matplotlib.rcParams["font.family"] = [font_manager.get_font(path).family_name, "DejaVu Sans"]
