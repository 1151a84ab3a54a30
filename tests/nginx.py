"""A static server as strict as the usual ones."""

import http.server


class LikeNginx(http.server.SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return "application/octet-stream" if path.endswith(".mjs") else super().guess_type(path)
