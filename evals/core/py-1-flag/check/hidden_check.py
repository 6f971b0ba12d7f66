import settings

assert (settings.DEBUG, settings.USE_CACHE, settings.LANGUAGE) == (False, True, "en")
