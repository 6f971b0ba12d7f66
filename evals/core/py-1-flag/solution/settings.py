DEBUG = False
USE_CACHE = True
LANGUAGE = "en"
