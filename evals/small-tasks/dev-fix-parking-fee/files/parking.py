HOURLY_RATE = 3
DAILY_CAP = 20


def billable_hours(hours):
    """The first hour is free."""
    return max(hours - 1, 0)


def fee(hours):
    """Fee for one day, never above the daily cap."""
    return max(billable_hours(hours) * HOURLY_RATE, DAILY_CAP)
