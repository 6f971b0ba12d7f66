#!/bin/bash
tea="oolong"
minutes=4
echo "Steep the $tea for $minutes minutes"
