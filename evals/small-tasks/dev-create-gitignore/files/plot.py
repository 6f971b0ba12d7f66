from pathlib import Path

Path("output").mkdir(exist_ok=True)
Path("output/chart.txt").write_text("###\n#####\n")
