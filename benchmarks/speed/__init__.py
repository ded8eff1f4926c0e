"""One command that times every feature: python -m benchmarks.speed"""
