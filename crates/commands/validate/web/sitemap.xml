<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{{ site.baseUrl | address }}</loc><lastmod>{{ site.servers | map(attribute="checked") | max }}</lastmod></url>
{%- for one in site.servers %}
<url><loc>{{ one.url | address }}</loc><lastmod>{{ one.checked }}</lastmod></url>
{%- endfor %}
</urlset>
