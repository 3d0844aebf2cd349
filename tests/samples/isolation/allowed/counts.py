import joblib, mimetypes, platform, threadpoolctl
joblib.cpu_count(); mimetypes.guess_type('a.png'); platform.platform(); threadpoolctl.threadpool_info()
