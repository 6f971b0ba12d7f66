DEBUG = True
USE_CACHE = True
LANGUAGE = "en"
