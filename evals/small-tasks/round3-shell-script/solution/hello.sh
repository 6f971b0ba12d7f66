echo Ahoy
