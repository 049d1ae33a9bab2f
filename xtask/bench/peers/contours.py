"""Times one peer from a grid of samples to outlines and triangles, and prints its median seconds.

usage: contours.py opencv|contourpy CHUNK FILE SIDE LIMIT

FILE has a byte for each sample. A run that takes over LIMIT seconds is stopped, and LIMIT is printed.
"""
import multiprocessing
import sys
import time

import contourpy
import cv2
import mapbox_earcut
import numpy as np


def opencv(grid, _chunk):
    contours, hierarchy = cv2.findContours(grid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    links, triangles = hierarchy[0].tolist(), []
    for outer, (_, _, hole, parent) in zip(contours, links):
        if parent >= 0:
            continue
        rings, ends = [outer], [len(outer)]
        while hole >= 0:
            rings.append(contours[hole])
            ends.append(ends[-1] + len(rings[-1]))
            hole = links[hole][0]
        if ends[-1] > 2:
            points = (np.concatenate(rings) if len(rings) > 1 else outer).reshape(-1, 2)
            triangles.append(mapbox_earcut.triangulate_int32(points, np.array(ends, np.uint32)))
    return triangles


def filled(grid, chunk):
    generator = contourpy.contour_generator(z=grid, name="threaded", fill_type="OuterOffset", chunk_size=chunk)
    polygons = zip(*generator.filled(0.5, 2))
    return [mapbox_earcut.triangulate_float64(points, ends[1:]) for points, ends in polygons]


def measure(results, peer, chunk, file, side):
    grid = np.pad(np.fromfile(file, np.uint8).reshape(side, side), 1)
    run = {"opencv": opencv, "contourpy": filled}[peer]
    times = []
    while sum(times) < 1 and len(times) < 200:
        started = time.perf_counter()
        triangles = run(grid, chunk)
        times.append(time.perf_counter() - started)
        assert triangles
    results.put(sorted(times)[len(times) // 2])


if __name__ == "__main__":
    peer, chunk, file, side, limit = sys.argv[1:]
    results = multiprocessing.Queue()
    child = multiprocessing.Process(target=measure, args=(results, peer, int(chunk), file, int(side)))
    child.start()
    child.join(float(limit))
    if child.is_alive():
        child.kill()
        print(limit)
    elif child.exitcode:
        sys.exit(child.exitcode)
    else:
        print(results.get())
