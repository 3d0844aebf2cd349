import sqlite3, decimal, asyncio, zoneinfo
zoneinfo.ZoneInfo('Asia/Tokyo')
asyncio.run(asyncio.sleep(0))
