name: harbour
caching: true
logging: true
