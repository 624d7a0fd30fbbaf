import java.math.*;
import java.text.*;
import java.util.*;

/** Prints vectors for `eval --batch` with Java 21's answers: `java LocaleVectors.java SEED ROUNDS nl_NL…`. */
public class LocaleVectors {
    static final String[] DATES = {"MMMM", "(MMM)", "LLL", "d MMMM y", "LLLL y", "EEE d MMM y G", "GGGG y", "y-MM-dd h:mm aaaa",
        "YYYY-ww-u", "YYYY-ww", "yyyy-ww EEEE", "y-MM W u"};
    static final String[] NUMBERS = {"#,##0.00", "¤ #,##0.00", "0.0##E0", "0.0%", "#0.0;(#)"};
    static final java.io.PrintStream OUT = new java.io.PrintStream(System.out, true, java.nio.charset.StandardCharsets.UTF_8);
    static String name;

    public static void main(String[] args) {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        var random = new Random(Long.parseLong(args[0]));
        for (int index = 2; index < args.length; index++) {
            name = args[index];
            Locale locale = Locale.forLanguageTag(name.replace('_', '-'));
            for (int round = Integer.parseInt(args[1]); round > 0; round--) {
                dates(locale, random);
                numbers(locale, random);
            }
        }
    }

    static void dates(Locale locale, Random random) {
        // Every other date lies near New Year, where the rules for weeks differ.
        int day = random.nextBoolean() ? random.nextInt(14) - 6 : random.nextInt(365);
        Date date = new GregorianCalendar(2020 + random.nextInt(20), Calendar.JANUARY, day, random.nextInt(24), 5).getTime();
        String literal = "epochToDateTime(" + date.getTime() + ")";
        print("formatDate(" + literal + ")", "String", DateFormat.getDateInstance(DateFormat.SHORT, locale).format(date));
        print("formatTime(" + literal + ")", "String", DateFormat.getTimeInstance(DateFormat.SHORT, locale).format(date));
        print("toString(" + literal + ")", "String",
            DateFormat.getDateTimeInstance(DateFormat.SHORT, DateFormat.SHORT, locale).format(date));
        for (String pattern : DATES) {
            var format = new SimpleDateFormat(pattern, locale);
            format.setLenient(false);
            String text = format.format(date);
            print("formatDateTime(" + literal + ", '" + pattern + "')", "String", text);
            if (random.nextBoolean()) text = text.toUpperCase(locale);
            Date read = format.parse(text, new ParsePosition(0));
            print("dateTimeToEpoch(parseDateTime('" + text + "', '" + pattern + "', epochToDateTime(1))) + ''", "String",
                read == null ? 1 : read.getTime());
        }
    }

    static void numbers(Locale locale, Random random) {
        var number = BigDecimal.valueOf(random.nextInt(), random.nextInt(13));
        for (String pattern : NUMBERS) {
            var format = new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(locale));
            format.setRoundingMode(RoundingMode.HALF_UP);
            format.setParseBigDecimal(true);
            String text = format.format(number);
            print("formatDecimal(" + number.toPlainString() + ", '" + pattern + "')", "String", text);
            var read = (BigDecimal) format.parse(text, new ParsePosition(0));
            print("parseDecimal('" + text + "', '" + pattern + "')", "Decimal", read.toPlainString());
        }
    }

    static void print(String expression, String type, Object value) {
        OUT.printf("{\"expr\":\"%s\",\"schema\":{\"locale\":\"%s\"},\"want\":{\"type\":\"%s\",\"value\":\"%s\"}}\n", expression, name, type, value);
    }
}
