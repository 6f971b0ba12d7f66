def tally(sightings):
    """Count how often each bird was seen."""
    counts = {}
    for bird in sightings:
        counts[bird] = counts.get(bird, 0) + 1
    return counts


def species(sightings):
    return sorted(set(sightings))
