# DeepSeek's list prices at peak hours, in US dollars for a million tokens. The
# "prices" section of settings.yaml overrides and extends this table.
deepseek-flash: {cacheHit: 0.006, cacheMiss: 0.30, output: 1.20, offPeakDiscount: 0.5}
deepseek-v4-pro: {cacheHit: 0.044, cacheMiss: 1.32, output: 3.96, offPeakDiscount: 0.5}
